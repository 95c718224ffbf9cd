#!/bin/sh
# Fills a new folder with the program, its completions and all its licences:
#
#   stage.sh DIR train        for this machine, with its own copy of libtorch, and patience-go
#   stage.sh DIR OS/ARCH      without libtorch
#
# STAMP holds the linker's flag for the version.
set -eu

dir=$1
kind=$2
docs=$dir/share/doc/patience
mkdir -p "$dir/bin" "$docs/licenses"

# go_licences takes the command that lists the program's packages.
go_licences() {
	modules=$("$@" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/patience)
	printf '%s\ngo %s\n' "$modules" "$(go env GOROOT)" | sort -u | while read -r module source; do
		for file in "$source"/LICEN[CS]E* "$source"/COPYING* "$source"/NOTICE* "$source"/PATENTS*; do
			if [ -f "$file" ]; then
				mkdir -p "$docs/licenses/$module"
				cat "$file" >"$docs/licenses/$module/${file##*/}"
			fi
		done
	done
}

# copy_libtorch takes the libraries that the program links, and those that they load while running.
copy_libtorch() {
	mkdir -p "$dir/lib/patience"
	{
		LD_LIBRARY_PATH=$libtorch/lib ldd "$dir/bin/patience" | awk '$2 == "=>" { print $1 }'
		# MKL falls back on def for a CPU whose own kernels are missing.
		(cd "$libtorch/lib" && printf '%s\n' libmkl_def.so.* libmkl_avx2.so.* libmkl_avx512.so.* \
			libmkl_vml_def.so.* libmkl_vml_cmpt.so.* libmkl_vml_avx2.so.* libmkl_vml_avx512.so.* \
			libcudnn*.so.? libnvrtc*.so.* libcaffe2_nvrtc.so libtorch_cuda_linalg.so)
	} | sort -u | while read -r name; do
		if [ -f "$libtorch/lib/$name" ]; then cp -L "$libtorch/lib/$name" "$dir/lib/patience/"; fi
	done
	if ldd "$dir/bin/patience" | grep 'not found' >&2; then
		echo "these libraries are neither in $libtorch/lib nor on the system" >&2
		exit 1
	fi
}

# field prints a top-level string of a conda package's record.
field() { sed -n "s/^ \{2,4\}\"$1\": \"\(.*\)\",\{0,1\}\$/\1/p" "$2" | head -n 1; }

libtorch_licences() {
	list=$docs/licenses/libraries.txt
	if [ ! -d "$libtorch/conda-meta" ]; then
		echo "lib/patience holds PyTorch's libtorch 2.1: https://github.com/pytorch/pytorch/blob/v2.1.2/LICENSE" >"$list"
		return
	fi
	echo "lib/patience holds unchanged files of these conda-forge packages, whose recipes name their sources:" >"$list"
	for library in "$dir"/lib/patience/*; do
		# A link and its target may come from different packages.
		target=$(readlink -f "$libtorch/lib/${library##*/}")
		grep -l -F "\"lib/${target##*/}\"" "$libtorch"/conda-meta/*.json || true
	done | sort -u | while read -r record; do
		name=$(field name "$record")
		echo "$name $(field version "$record"): $(field license "$record")" >>"$list"
		texts=$(field extracted_package_dir "$record")/info/licenses
		if [ -d "$texts" ]; then cp -RL "$texts" "$docs/licenses/$name"; fi
	done
	# GCC's runtime libraries keep their terms here.
	if [ -d "$libtorch/share/licenses" ]; then cp -RL "$libtorch/share/licenses/." "$docs/licenses/"; fi
	if [ -f /usr/share/common-licenses/GPL-3 ]; then cp /usr/share/common-licenses/GPL-3 "$docs/licenses/"; fi
}

# copy_source takes what patience-go needs to build a user's module, and the examples.
copy_source() {
	source=$dir/share/patience
	mkdir -p "$source/scripts"
	cp -R LICENSE go.mod go.sum agents datasets env examples internal train "$source/"
	find "$source" \( -name testdata -o -name '*_test.go' -o -name '*.test' \) -prune -exec rm -rf {} +
	rm -rf "$source/examples/runs"
	cp scripts/patience-go scripts/with-torch.sh scripts/libtorch.sh "$source/scripts/"
	ln -s ../share/patience/scripts/patience-go "$dir/bin/patience-go"
}

if [ "$kind" = train ]; then
	libtorch=$(scripts/libtorch.sh)
	scripts/with-torch.sh go build -tags torch -ldflags "-s -w ${STAMP:-} -extld '$PWD/scripts/link-bundled.sh'" -o "$dir/bin/" ./cmd/patience
	copy_libtorch
	copy_source
	libtorch_licences
	go_licences scripts/with-torch.sh go list -tags torch
else
	export CGO_ENABLED=0 GOOS="${kind%/*}" GOARCH="${kind#*/}"
	go build -trimpath -ldflags "-s -w ${STAMP:-}" -o "$dir/bin/" ./cmd/patience
	go_licences go list
fi

cp LICENSE "$docs/"
if [ -f README.md ]; then cp README.md "$docs/"; fi
cp -R docs "$docs/"
mkdir -p "$dir/share/bash-completion/completions" "$dir/share/zsh/site-functions" "$dir/share/fish/vendor_completions.d"
cp cmd/patience/completion/bash "$dir/share/bash-completion/completions/patience"
cp cmd/patience/completion/zsh "$dir/share/zsh/site-functions/_patience"
cp cmd/patience/completion/fish "$dir/share/fish/vendor_completions.d/patience.fish"
