"""The verbs of the Python API. Each joins the layers below into one job."""
