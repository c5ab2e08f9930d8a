"""Entry point of `python -m termloop`."""

from termloop.cli.main import main

if __name__ == "__main__":
    main()
