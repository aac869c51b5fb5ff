"""Step 3: run student code in a confined process."""
