"""Report: feedback pages, the class report, status and exports."""
