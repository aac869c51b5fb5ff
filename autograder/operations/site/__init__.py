"""The class on the site: what is open, handing in, feedback, published marks and appeals."""
