"""The one table reader, which turns CSV, JSON, JSON Lines, Parquet or a DataFrame into rows.

It knows nothing about cards. A command describes the table that it wants with a `Schema`.

    read      opens an input, finds its format, and yields its rows. Start here.
    rows      defines `Schema` and `Row`, and names the columns of a header.
    csv, json, parquet
              read one format each.
    cells     parses the numbers and booleans in cells, as people and spreadsheets spell them.
    dates     parses a column of dates.
    write     writes CSV that is safe to open in a spreadsheet.

docs/reference/formats.md describes what is accepted.
"""
