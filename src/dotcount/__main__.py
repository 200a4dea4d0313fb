"""`python -m dotcount`."""

from dotcount.cli.main import main

main()
