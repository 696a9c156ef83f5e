"""The bridge to a helm, as plain objects: mail and time go in, and posts and reports come out."""
