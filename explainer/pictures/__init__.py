"""The diagram and the charts, as SVG text."""
