# shellcheck shell=bash
# Takes the parts of CUDA that the machine lacks from NVIDIA's wheels. For sourcing, after
# packages.sh and with $root set to the checkout.

: "${root:?}"
parts_folder=$root/.cuda/parts

# A file that shows a part to be there, and its wheels for CUDA 13 and for CUDA 12. CUDA 12 has no
# wheel of nvdisasm, and 13's reads its code for compute capability 7.5 and later.
cuda_parts=(
  "libnvrtc.so.MAJOR     nvidia-cuda-nvrtc==13.0.88    nvidia-cuda-nvrtc-cu12==12.9.86"
  "nvrtc.h               nvidia-cuda-nvrtc==13.0.88    nvidia-cuda-nvrtc-cu12==12.9.86"
  "cuda.h                nvidia-cuda-runtime==13.0.96  nvidia-cuda-runtime-cu12==12.9.79"
  "crt/host_defines.h    nvidia-cuda-crt==13.0.88      nvidia-cuda-nvcc-cu12==12.9.86"
  "nv/target             nvidia-cuda-cccl==13.0.85     nvidia-cuda-cccl-cu12==12.9.27"
  "libcupti.so.MAJOR     nvidia-cuda-cupti==13.0.85    nvidia-cuda-cupti-cu12==12.9.79"
  "cupti_range_profiler.h nvidia-cuda-cupti==13.0.85    nvidia-cuda-cupti-cu12==12.9.79"
  "nvml.h                nvidia-nvml-dev==13.0.87      nvidia-nvml-dev-cu12==12.9.79"
  "nvdisasm              nvidia-cuda-nvdisasm==13.2.86 nvidia-cuda-nvdisasm==13.2.86"
)

nvcc_wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88
  nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85)

header_major() {
  sed -n 's/^#define CUDA_VERSION \([0-9]*\)[0-9]\{3\}.*/\1/p' "$1/include/cuda.h" 2>/dev/null || true
}

# Prints the folder of the machine's toolkit, if it has one of CUDA 12 or later.
find_toolkit() {
  local nvcc folder major
  nvcc=$(command -v nvcc) && nvcc=$(dirname "$(readlink -f "$nvcc")")/..
  for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "$nvcc" /usr/local/cuda /opt/cuda /usr; do
    major=$(header_major "${folder:-/nonexistent}")
    if ((${major:-0} >= 12)); then
      echo "$folder"
      return
    fi
  done
}

# CUDA 13 needs a driver of its own age, and a GPU of compute capability 7.5 or more.
gpu_needs_cuda_12() {
  nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null |
    awk -F, '$2 + 0 > 0 && ($1 + 0 < 580 || $2 + 0 < 7.5) { old = 1 } END { exit !old }'
}

gpu_needs_old_nvdisasm() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    awk '$1 + 0 > 0 && $1 + 0 < 7.5 { old = 1 } END { exit !old }'
}

# has_file NAME PREFIX...
has_file() {
  local name=$1 prefix path
  shift
  for prefix in "$@"; do
    for path in "$prefix"/{.,extras/CUPTI}/{bin,include,lib,lib64,lib/*-linux-gnu}/"$name"; do
      [[ -e $path ]] && return 0
    done
  done
  return 1
}

# install_wheels FOLDER WHEEL...
install_wheels() {
  local folder=$1 staging
  shift
  say "Installing NVIDIA's wheels into ${folder#"$root"/}: $*"
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip ca-certificates
  # pip would replace the folder that the wheels share, and an interrupted download must not count.
  staging=$root/.cuda/staging
  rm -rf "$staging"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
    --no-deps --only-binary=:all: --no-compile --target "$staging" "$@"
  mkdir -p "$folder"
  cp -alf "$staging/." "$folder"
  rm -rf "$staging"
}

install_cuda_parts() {
  local toolkit major=13 part file for_13 for_12 prefixes=() wheels=()
  toolkit=$(find_toolkit)
  [[ -n $toolkit ]] && major=$(header_major "$toolkit")
  if ((major > 12)) && gpu_needs_cuda_12; then
    say "This machine's GPU or driver needs CUDA 12."
    major=12 toolkit=
  fi
  if ((major == 12)); then
    prefixes=("$parts_folder"/nvidia/{cuda_*,nvml_dev})
  else
    prefixes=("$parts_folder/nvidia/cu13")
  fi
  for part in "${cuda_parts[@]}"; do
    read -r file for_13 for_12 <<<"$part"
    [[ $file == nvdisasm ]] && prefixes+=("$parts_folder/nvidia/cu13")
    has_file "${file/MAJOR/$major}" ${toolkit:+"$toolkit"} "${prefixes[@]}" && continue
    if [[ $file == nvdisasm ]] && gpu_needs_old_nvdisasm; then
      say "No wheel of nvdisasm reads this GPU's code. kpad doctor says how to get one that does."
    fi
    if ((major == 12)); then wheels+=("$for_12"); else wheels+=("$for_13"); fi
  done
  # nvcc finds the rest beside itself, so it takes all five, whatever a toolkit has.
  if ! has_file nvcc ${toolkit:+"$toolkit"} "${prefixes[@]}"; then
    if ((major == 12)); then
      say "CUDA 12 has no wheel of nvcc. kpad doctor says how to get one."
    else
      wheels+=("${nvcc_wheels[@]}")
    fi
  fi
  ((${#wheels[@]})) || return 0
  mapfile -t wheels < <(printf '%s\n' "${wheels[@]}" | sort -u)
  install_wheels "$parts_folder" "${wheels[@]}"
}

# The tests compile with a real NVRTC of each major version. The programs never look in these folders.
install_test_compilers() {
  local wheel folder
  for wheel in nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-nvrtc==13.0.88; do
    folder=$root/.cuda/test/${wheel#*==}
    [[ -d $folder/nvidia ]] || install_wheels "$folder" "$wheel"
  done
}
