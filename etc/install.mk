# `make install`. A site's edited profit.conf is kept.
.PHONY: install
install: product
	install -D -m 755 $(PROFIT) $(DESTDIR)$(bindir)/profit
	install -D -m 644 $(PLUGIN) $(DESTDIR)$(plugindir)/spank_profit.so
	install -D -m 755 -t $(DESTDIR)$(libexecdir)/profit $(HELPERS)
	install -D -m 644 -t $(DESTDIR)$(sysconfdir)/profit $(filter-out %/profit.conf,$(SETTINGS))
	test -e $(DESTDIR)$(sysconfdir)/profit/profit.conf || \
		install -m 644 etc/profit.conf $(DESTDIR)$(sysconfdir)/profit
