#!/bin/sh
# Fills a new folder with the program, its completions and all its licences:
#
#   stage.sh DIR train        for this machine, with its own libtorch and onnxruntime, and patience-go
#   stage.sh DIR play         for this machine, with onnxruntime if there is a C compiler
#   stage.sh DIR OS/ARCH      with neither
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
	# pip keeps NVIDIA's libraries in folders of their own. The system's stay where they are.
	linked=$(LD_LIBRARY_PATH=$libtorch/lib ldd "$dir/bin/patience" | sed -n 's/.* => \(\/.*\) (0x.*/\1/p' |
		grep -Ev '^(/usr)?/lib(64|/x86_64-linux-gnu)?/[^/]*$')
	{
		echo "$linked"
		echo "$linked" | sed 's|/[^/]*$||' | sort -u | while read -r folder; do
			# MKL falls back on def for a CPU whose own kernels are missing.
			for name in 'libmkl_def.so.*' 'libmkl_avx*.so.*' 'libmkl_vml_def.so.*' 'libmkl_vml_cmpt.so.*' 'libmkl_vml_avx*.so.*' \
				'libcudnn*.so.?' 'libnvrtc*.so.*' 'libcusolver.so.*' 'libnvJitLink.so.*' libcaffe2_nvrtc.so libtorch_cuda_linalg.so; do
				find "$folder/" -maxdepth 1 -name "$name"
			done
		done
	} | while read -r library; do cp -L "$library" "$dir/lib/patience/"; done
	# conda's libgomp is a second name for libomp, so ldd leaves it out.
	if [ -f "$dir/lib/patience/libomp.so" ] && [ ! -f "$dir/lib/patience/libgomp.so.1" ]; then ln -s libomp.so "$dir/lib/patience/libgomp.so.1"; fi
	if ldd "$dir/bin/patience" | grep 'not found' >&2; then
		echo "these libraries are neither in $libtorch/lib nor on the system" >&2
		exit 1
	fi
}

# field prints a top-level string of a conda package's record.
field() { sed -n "s/^ \{2,4\}\"$1\": \"\(.*\)\",\{0,1\}\$/\1/p" "$2" | head -n 1; }

# library_licences takes the folder that libraries came from, and its terms unless it is conda's.
library_licences() {
	list=$docs/licenses/libraries.txt
	if [ ! -d "$1/conda-meta" ]; then
		echo "lib/patience holds $2" >>"$list"
		return
	fi
	echo "lib/patience holds unchanged files of these conda-forge packages, whose recipes name their sources:" >>"$list"
	for library in "$dir"/lib/patience/*; do
		# A link and its target may come from different packages.
		target=$(readlink -f "$1/lib/${library##*/}")
		grep -l -F "\"lib/${target##*/}\"" "$1"/conda-meta/*.json || true
	done | sort -u | while read -r record; do
		name=$(field name "$record")
		echo "$name $(field version "$record"): $(field license "$record")" >>"$list"
		texts=$(field extracted_package_dir "$record")/info/licenses
		if [ -d "$texts" ]; then cp -RL "$texts/." "$docs/licenses/$name"; fi
	done
	# GCC's runtime libraries keep their terms here.
	if [ -d "$1/share/licenses" ]; then cp -RL "$1/share/licenses/." "$docs/licenses/"; fi
	if [ -f /usr/share/common-licenses/GPL-3 ]; then cp /usr/share/common-licenses/GPL-3 "$docs/licenses/"; fi
}

# copy_onnxruntime goes on without it, as all else works.
copy_onnxruntime() {
	if ! onnxruntime=$(scripts/onnxruntime.sh); then
		echo "Going on without onnxruntime: this program will not play .onnx files." >&2
		return
	fi
	mkdir -p "$dir/lib/patience"
	cp -L "$onnxruntime/lib/libonnxruntime.so.1" "$dir/lib/patience/"
	library_licences "$onnxruntime" "Microsoft's onnxruntime 1.24: MIT"
	for file in LICENSE ThirdPartyNotices.txt; do
		if [ -f "$onnxruntime/$file" ]; then cp "$onnxruntime/$file" "$docs/licenses/onnxruntime-$file"; fi
	done
}

# copy_source takes what patience-go needs to build a user's module, and the examples.
copy_source() {
	source=$dir/share/patience
	mkdir -p "$source/scripts"
	cp -R LICENSE go.mod go.sum agents datasets env examples internal train "$source/"
	find "$source" \( -name testdata -o -name '*_test.go' -o -name '*.test' \) -prune -exec rm -rf {} +
	rm -rf "$source/examples/runs"
	cp scripts/patience-go scripts/with-torch.sh scripts/gotch-*.sh scripts/libtorch.sh scripts/fetch.sh "$source/scripts/"
	ln -s ../share/patience/scripts/patience-go "$dir/bin/patience-go"
}

if [ "$kind" = train ]; then
	libtorch=$(scripts/libtorch.sh)
	scripts/with-torch.sh go build -tags torch -ldflags "-s -w ${STAMP:-} -extld '$PWD/scripts/link-bundled.sh'" -o "$dir/bin/" ./cmd/patience
	copy_libtorch
	copy_source
	library_licences "$libtorch" "PyTorch's libtorch (https://github.com/pytorch/pytorch/blob/main/LICENSE) and, in a CUDA build, NVIDIA's libraries under NVIDIA's terms"
	copy_onnxruntime
	go_licences scripts/with-torch.sh go list -tags torch
else
	if [ "$kind" != play ]; then export CGO_ENABLED=0 GOOS="${kind%/*}" GOARCH="${kind#*/}"; fi
	go build -trimpath -ldflags "-s -w ${STAMP:-}" -o "$dir/bin/" ./cmd/patience
	if [ "$(go env CGO_ENABLED)" = 1 ]; then copy_onnxruntime; fi
	go_licences go list
fi

cp LICENSE "$docs/"
cp ./*.md "$docs/"
cp -R docs "$docs/"
mkdir -p "$dir/share/bash-completion/completions" "$dir/share/zsh/site-functions" "$dir/share/fish/vendor_completions.d"
cp cmd/patience/completion/bash "$dir/share/bash-completion/completions/patience"
cp cmd/patience/completion/zsh "$dir/share/zsh/site-functions/_patience"
cp cmd/patience/completion/fish "$dir/share/fish/vendor_completions.d/patience.fish"
