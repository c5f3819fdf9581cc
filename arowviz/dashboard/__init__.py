"""The page: forms, recording in the background, and serving."""
