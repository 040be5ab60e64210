"""`python -m nearwatch`."""

from nearwatch.cli import main

if __name__ == "__main__":
    main()
