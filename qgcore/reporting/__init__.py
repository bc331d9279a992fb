"""Tables, plots and the HTML page, from scored predictions."""
