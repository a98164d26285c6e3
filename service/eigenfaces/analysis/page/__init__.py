"""What a report is made of, and how it becomes a page, PNG files and CSV files. No maths."""
