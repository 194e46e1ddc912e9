"""Distribution shift: fixed systems on WMT test sets, by year and by original language."""
