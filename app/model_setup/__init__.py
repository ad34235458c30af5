"""Installing, finding, loading and trying models, the small ones too."""
