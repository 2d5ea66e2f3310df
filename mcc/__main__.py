"""`python -m mcc`."""

from mcc.cli import main

if __name__ == "__main__":
    main(prog_name="mcc")
