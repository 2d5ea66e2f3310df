"""The claims of all chapters, judged again on data sets that the thesis never used."""
