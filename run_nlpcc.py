"""Parse a session file: python run_nlpcc.py --session-file FILE. The same as `silstm parse`."""

from silstm.cli import main

if __name__ == "__main__":
    main("parse")
