"""Keep exported files and the store in step: who changed what since they last agreed."""
