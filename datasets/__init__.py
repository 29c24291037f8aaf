"""The bundled datasets; README.md gives the source, credit and licence of each."""
