EXTRA_DIST += pyproject.toml %D%/assemble.py %D%/besteffort %D%/build_hook.py

python-core: libbesteffort.la $(plugin_PROGRAMS)

# auditwheel copies in every library that the core needs, and runs patchelf to do it.
WHEEL_TOOLS = $(abs_builddir)/wheel-tools
wheel: python-core
	test -x '$(WHEEL_TOOLS)/bin/auditwheel' || { $(PYTHON) -m venv '$(WHEEL_TOOLS)' && \
	    '$(WHEEL_TOOLS)/bin/pip' install --quiet auditwheel patchelf; }
	rm -rf wheels
	BESTEFFORT_BUILD='$(abs_builddir)' CC='$(CC)' '$(WHEEL_TOOLS)/bin/pip' wheel --quiet --no-deps \
	    --wheel-dir wheels/unrepaired '$(abs_srcdir)'
	PATH='$(WHEEL_TOOLS)/bin':$$PATH auditwheel repair --wheel-dir wheels wheels/unrepaired/*.whl
	rm -r wheels/unrepaired

distclean-local:
	rm -rf wheels '$(WHEEL_TOOLS)'

.PHONY: python-core wheel
