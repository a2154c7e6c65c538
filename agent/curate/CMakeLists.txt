assay_module(curate sql db catalog PkgConfig::libutf8proc)
