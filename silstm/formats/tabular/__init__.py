"""Tables: session files, CSV and workbooks."""
