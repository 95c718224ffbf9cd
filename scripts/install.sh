#!/bin/sh
# install.sh install|uninstall, in $DESTDIR$PREFIX. The result needs neither the
# checkout nor the user's cache.
set -eu

# Some shells leave the ~ of PREFIX=~/tools to us.
case ${PREFIX:?is empty; give a folder} in
\~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;;
esac
root=${DESTDIR:-}$PREFIX

# The program comes last, so that it is never there without its libraries.
parts='lib/patience share/patience bin/patience-go share/doc/patience share/bash-completion/completions/patience
share/zsh/site-functions/_patience share/fish/vendor_completions.d/patience.fish bin/patience'

if [ "$1" = uninstall ]; then
	for part in $parts; do rm -rf "${root:?}/$part"; done
	exit
fi

# All is built beside its place first: a failure or a full disk leaves the old install whole.
mkdir -p "$root"
stage=$(mktemp -d "$root/.patience-XXXXXX")
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM
if [ "${TORCH:-yes}" = no ]; then
	scripts/stage.sh "$stage" play
else
	scripts/stage.sh "$stage" train
fi
for part in $parts; do
	rm -rf "${root:?}/$part"
	if [ -e "$stage/$part" ] || [ -L "$stage/$part" ]; then
		mkdir -p "$(dirname "$root/$part")"
		mv "$stage/$part" "$root/$part"
	fi
done

echo "Installed $root/bin/patience"
case :$PATH: in
*:"$PREFIX/bin":*) ;;
*) echo "Add $PREFIX/bin to PATH to call it by name." ;;
esac
