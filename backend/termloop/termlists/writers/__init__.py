"""Writers of the export formats. `registry.FORMATS` lists them."""
