# The PDF's default fonts, as configure found them.
DEFINES += -DPROFIT_FONT='"$(FONT)"' -DPROFIT_FALLBACK_FONT='"$(FALLBACK_FONT)"'
