"""Reports: what users ask staff to look at. Each app says what of its own can be reported."""
