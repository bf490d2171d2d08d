#!/bin/sh
# Installs the sets of tools that its arguments name. A second run does nothing.
#
#   python  the libraries that `make peers` audits, at the versions of docs/findings.md, and the linters
#   oldest  the oldest Python and scikit-learn that the package supports
#   build   what `make dist` needs
#   lint    the linter for Go
#   c       the C and C++ compilers, for the race detector and the audited Go libraries
#   r       R, its libraries and its linter
#
# R and the compilers come from Debian 12. Each other set is an environment from conda-forge, made by micromamba.
set -eu

# conda ENVIRONMENT NAME=VERSION... installs the packages, unless all are there at those versions.
conda() {
	prefix="${XDG_CACHE_HOME:-$HOME/.cache}/fitcheck/$1"
	shift
	for pin; do
		if ! ls "$prefix/conda-meta/${pin%=*}-${pin#*=}"[-.]*.json >/dev/null 2>&1; then
			verb=create
			[ -d "$prefix/conda-meta" ] && verb=install
			micromamba "$verb" --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
			return
		fi
	done
}

# debian NAME=VERSION... does the same with Debian's packages.
debian() {
	for pin; do
		if [ "$(dpkg-query -W -f '${db:Status-Status} ${Version}' "${pin%=*}" 2>/dev/null)" != "installed ${pin#*=}" ]; then
			sudo=sudo
			[ "$(id -u)" = 0 ] && sudo=
			$sudo apt-get update -qq
			$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
			return
		fi
	done
}

for tools; do
	case $tools in
	python)
		conda python python=3.13 numpy=2.5.4 scipy=1.18.1 pandas=3.0.6 scikit-learn=1.9.1 mlxtend=0.24.0 \
			statsmodels=0.15.0 pytest=9.1.1 hatchling=1.32.4 ruff=0.16.9 mypy=1.20.0 xgboost=3.4.2 lightgbm=4.7.0
		# These two libraries do not work with scikit-learn 1.9.
		conda older python=3.13 scikit-learn=1.7.2 imbalanced-learn=0.14.1 sktime=0.40.1
		;;
	oldest) conda oldest python=3.10 scikit-learn=1.2.2 pytest=9.1.1 ;;
	build) conda build python=3.13 hatchling=1.32.4 ;;
	lint) conda lint golangci-lint=2.12.2 ;;
	c) command -v g++ >/dev/null || debian g++ ;;
	r)
		debian r-base-core=4.2.2.20221110-2 r-cran-jsonlite=1.8.4+dfsg-1 r-cran-mass=7.3-58.2-1 \
			r-cran-boot=1.3-28.1-1 r-cran-ipred=0.9-13-1 r-cran-rms=6.5-0-1 r-cran-testthat=3.1.6-1 r-cran-lintr=3.0.2-1 \
			r-cran-caret=6.0-93+dfsg-1 r-cran-catools=1.18.2-1+b1 r-cran-class=7.3-21-1 r-cran-coin=1.4-2-1+b1 \
			r-cran-e1071=1.7-13-1 r-cran-epitools=1:0.5-10.1-2 r-cran-fnn=1.1.3.1-1 r-cran-glmnet=4.1-6-1 \
			r-cran-hmisc=4.8-0-1 r-cran-mda=0.5-3-1 r-cran-metrics=0.1.4-2 r-cran-mlmetrics=1.1.1-3 \
			r-cran-modelmetrics=1.2.2.2-1+b1 r-cran-modelr=0.1.10-1 r-cran-nnet=7.3-18-1 r-cran-pls=2.8-1-1 \
			r-cran-proc=1.18.0-1+b1 r-cran-psych=2.2.9-1 r-cran-rocr=1.0-11-2 r-cran-rpart=4.1.19-1 \
			r-cran-rsample=1.1.1+dfsg-1 r-cran-survival=3.5-3-1 \
			r-cran-data.table=1.14.8+dfsg-1 r-cran-dplyr=1.0.10-1 r-cran-randomforest=4.7-1.1-1 \
			r-cran-readr=2.1.4-1 r-cran-readxl=1.4.2-1
		# Debian lacks tidymodels. This also gives the tests a later R.
		conda tidymodels r-base=4.4.3 r-tidymodels=1.4.1
		;;
	*)
		echo "install.sh: no set of tools is named $tools" >&2
		exit 2
		;;
	esac
done
