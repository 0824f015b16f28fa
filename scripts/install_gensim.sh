#!/usr/bin/env bash
# Builds and installs gensim, which trains word2vec for a new script identifier. Needs a C++ compiler.
#
#   scripts/install_gensim.sh [PYTHON]
#
# gensim has no wheel for Python 3.14 or later, and the C files in its source archive are too old
# for them, so they are generated again. The archive lacks the source of one module, fuzzy term
# search, which is left without function. word2vec does not use it.
set -euo pipefail
python=${1:-python3}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$python" -m pip download --quiet --no-deps --no-binary gensim --dest "$folder" gensim==4.4.0
tar -xzf "$folder"/gensim-*.tar.gz -C "$folder" --strip-components 1 --exclude '*.c' --exclude '*.cpp'
echo "FastSS = editdist = None" > "$folder/gensim/similarities/fastss.pyx"
CFLAGS=-O1 CXXFLAGS=-O1 "$python" -m pip install --quiet "$folder"
