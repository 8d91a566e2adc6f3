# Embeds the viewer in prof, as the arrays of formats/page_assets.h, with only POSIX tools.
WEB_BUILD := $(BUILD)/web
WEB_MODULES := $(wildcard collector/web/*.js collector/web/*/*.js)
WEB_ASSETS := $(addprefix $(WEB_BUILD)/,page.js page.css svg.js svg.css serve.js serve.css)

COLLECTOR_EXTRA_OBJECTS += $(WEB_BUILD)/assets.o

$(WEB_BUILD)/svg.js $(WEB_BUILD)/serve.js: $(WEB_MODULES) collector/web/bundle.awk
	@mkdir -p $(@D)
	awk -f collector/web/bundle.awk collector/web/$(@F) >$@

# The page carries the SVG's script and style, to put them in the SVGs that it exports.
$(WEB_BUILD)/page.js: $(WEB_MODULES) collector/web/bundle.awk $(WEB_BUILD)/svg.css
	awk -f collector/web/bundle.awk collector/web/page.js collector/web/svg.js >$@
	{ echo 'globalThis.carriedStyle = `' && cat $(WEB_BUILD)/svg.css && echo '`;'; } >>$@

$(WEB_BUILD)/page.css: $(sort $(wildcard collector/web/*/*.css))
$(filter %.css,$(WEB_ASSETS)): $(WEB_BUILD)/%: collector/web/%
	@mkdir -p $(@D)
	cat $^ >$@

$(WEB_BUILD)/assets.c: $(WEB_ASSETS)
	@{ echo '#include "formats/page_assets.h"'; \
	for asset in $^; do \
		echo "const unsigned char page_asset_$$(basename $$asset | tr . _)[] = {"; \
		od -An -v -tu1 $$asset | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; \
	done; } >$@

$(WEB_BUILD)/assets.o: $(WEB_BUILD)/assets.c collector/formats/page_assets.h
	$(CC) $(COMMON_FLAGS) -Icollector $(CPPFLAGS) $(CFLAGS) -c $< -o $@
