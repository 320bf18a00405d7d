"""The one ranking function, behind the command, REST, the page and the library."""
