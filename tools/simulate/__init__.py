"""The front end of filch-simulate. The C files beside it make the programs that it runs."""
