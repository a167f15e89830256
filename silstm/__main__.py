"""`python -m silstm`."""

from silstm.cli import main

if __name__ == "__main__":
    main()
