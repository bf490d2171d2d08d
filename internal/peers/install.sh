#!/bin/sh
# Installs the libraries that `make peers` audits, at the versions of docs/findings.md, and the linters:
# Python's from conda-forge with micromamba, and R's from Debian 12. A second run does nothing.
set -eu

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/fitcheck/python"
conda="python=3.13 numpy=2.5.4 scipy=1.18.1 pandas=3.0.6 scikit-learn=1.9.1 mlxtend=0.24.0
	statsmodels=0.15.0 ruff=0.16.9 mypy=1.20.0"
debian="r-base-core=4.2.2.20221110-2 r-cran-jsonlite=1.8.4+dfsg-1 r-cran-mass=7.3-58.2-1
	r-cran-boot=1.3-28.1-1 r-cran-ipred=0.9-13-1 r-cran-rms=6.5-0-1 r-cran-lintr=3.0.2-1"

for pin in $conda; do
	if ! ls "$prefix/conda-meta/${pin%=*}-${pin#*=}"[-.]*.json >/dev/null 2>&1; then
		# shellcheck disable=SC2086 # one word a package
		micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge $conda
		break
	fi
done

for pin in $debian; do
	if [ "$(dpkg-query -W -f '${db:Status-Status} ${Version}' "${pin%=*}" 2>/dev/null)" != "installed ${pin#*=}" ]; then
		sudo=sudo
		[ "$(id -u)" = 0 ] && sudo=
		$sudo apt-get update -qq
		# shellcheck disable=SC2086
		$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $debian
		break
	fi
done
