"""Assessments as zip files of JSON and plain arrays, for projects and the cache. docs/files.md gives the layout."""
