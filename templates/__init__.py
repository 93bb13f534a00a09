"""Pages, picture parts, styles and sentence catalogues."""
