"""`python -m mcc.thesis`."""

from mcc.thesis.command import main

if __name__ == "__main__":
    main(prog_name="python -m mcc.thesis")
