# `make install` and `make uninstall`. Both keep a site's edited profit.conf.
SITE_CONFIG = $(DESTDIR)$(sysconfdir)/profit/profit.conf
MAN_PAGES = $(notdir $(wildcard docs/man/*.[1-8]))

# Each other installed file as SOURCE:TARGET:MODE.
INSTALLED = $(foreach file,$(PROFIT) $(HELPERS) $(PEAK),$(file):$(file:$(ROOT)%=%):755) \
	$(foreach file,$(PLUGIN) $(filter-out %/profit.conf,$(SETTINGS)),$(file):$(file:$(ROOT)%=%):644) \
	$(foreach page,$(MAN_PAGES),$(BUILD)/filled/docs/man/$(page):$(mandir)/man$(subst .,,$(suffix $(page)))/$(page):644) \
	$(foreach file,$(wildcard README.md docs/*.md docs/*.png docs/examples/*.*),$(file):$(docdir)/$(file):644) \
	$(BUILD)/filled/etc/packaging/plugstack.conf:$(datadir)/profit/plugstack.conf:644 \
	etc/packaging/profit.bash:$(datadir)/bash-completion/completions/profit:644
installed_part = $(word $(2),$(subst :, ,$(1)))
OWN_FOLDERS = $(libexecdir)/profit $(sysconfdir)/profit $(datadir)/profit $(docdir)/docs/examples \
	$(docdir)/docs $(docdir)

# A copy with configure's values in place of their @names@.
FILLED = VERSION SLURM_RELEASE plugindir sysconfdir libexecdir datadir docdir
$(BUILD)/filled/%: % config.mk
	@mkdir -p $(@D)
	$(V)sed $(foreach name,$(FILLED),-e 's|@$(name)@|$($(name))|g') $< >$@

define install_file
$(V)install -D -m $(call installed_part,$(1),3) $(call installed_part,$(1),1) "$(DESTDIR)$(call installed_part,$(1),2)"

endef

.PHONY: install uninstall
# So that `sudo make install` has nothing left to build.
product: $(foreach file,$(INSTALLED),$(call installed_part,$(file),1))
install: product
	$(foreach file,$(INSTALLED),$(call install_file,$(file)))
	$(V)test -e "$(SITE_CONFIG)" || install -D -m 644 etc/profit.conf "$(SITE_CONFIG)"
	@echo "Installed for Slurm $(SLURM_RELEASE). \`$(bindir)/profit doctor\` says how to enable it."

uninstall:
	$(V)rm -f $(foreach file,$(INSTALLED),"$(DESTDIR)$(call installed_part,$(file),2)")
	$(V)if cmp -s etc/profit.conf "$(SITE_CONFIG)"; then rm "$(SITE_CONFIG)"; fi
	$(V)for folder in $(OWN_FOLDERS); do \
		test ! -d "$(DESTDIR)$$folder" || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$$folder"; \
	done

# What `profit doctor` holds an installation against.
DEFINES += -DPROFIT_SLURM_RELEASE='"$(SLURM_RELEASE)"' \
	-DPROFIT_PROGRAMS='$(foreach program,$(notdir $(HELPERS)) profit-peak,"$(program)",)'
