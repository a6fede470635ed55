"""R's number formats, tables and summaries: numbers in, text out."""
