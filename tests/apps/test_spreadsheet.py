"""LibreOffice Calc, which takes only the platforms of three vendors."""
import csv
import math

import pytest

ROWS = 500
DOCUMENT = """<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
  xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"
  office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:table table:name="S">{}</table:table></office:spreadsheet></office:body>
</office:document>"""


def row(number, value):
    cell = f"[.A{number}]"
    formulas = [f"{cell}*2+SIN({cell})", f"SUM([.A{number}:.A{number + 9}])", f"SQRT({cell})*EXP(-{cell}/500)"]
    cells = "".join(f'<table:table-cell table:formula="of:={formula}"/>' for formula in formulas)
    return f'<table:table-row><table:table-cell office:value-type="float" office:value="{value}"/>{cells}</table:table-row>'


@pytest.mark.slow
def test_libreoffice(app):
    values = [1 + 0.37 * index for index in range(ROWS)]
    (app.home / "sheet.fods").write_text(DOCUMENT.format("".join(map(row, range(1, ROWS + 1), values))))
    command = ["soffice", "--headless", "--convert-to", "csv", "sheet.fods"]
    app.run_kernels(*command, FERRICL_IDENTITY="vendor", SC_FORCE_CALCULATION="opencl")
    assert any("Sqrt_Exp" in name for name in app.kernels)
    with (app.home / "sheet.csv").open() as file:
        found = [float(cell) for line in csv.reader(file) for cell in line]
    rows = [[x, 2 * x + math.sin(x), sum(values[i : i + 10]), math.sqrt(x) * math.exp(-x / 500)] for i, x in enumerate(values)]
    assert found == pytest.approx([cell for line in rows for cell in line], rel=1e-12)
