#!/bin/sh
# Writes an archive to dist/ for each argument, OS/ARCH or train, and their checksums.
set -eu

version=$(CGO_ENABLED=0 go run -ldflags "${STAMP:-}" ./cmd/patience --version)
version=${version##* }
mkdir -p dist
work=$(mktemp -d dist/.work-XXXXXX)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

for kind; do
	case $kind in
	train) name=patience-$version-$(go env GOOS)-$(go env GOARCH)-train ;;
	*) name=patience-$version-${kind%/*}-${kind#*/} ;;
	esac
	scripts/stage.sh "$work/$name" "$kind"
	case $kind in
	windows/*)
		archive=$name.zip
		(cd "$work" && zip -qr "$archive" "$name")
		;;
	*)
		archive=$name.tar.gz
		tar -C "$work" --owner=0 --group=0 --numeric-owner -czf "$work/$archive" "$name"
		;;
	esac
	mv "$work/$archive" dist/
	rm -rf "${work:?}/$name"
	echo "dist/$archive"
done

cd dist
sha256sum patience-* >SHA256SUMS
