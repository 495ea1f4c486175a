"""Says which GPU and driver a recording comes from."""

import json
import subprocess


def origin_of_first_gpu(kpad):
    """What Kernelpad knows of device 0. The driver's version is null without NVML."""
    listed = subprocess.run(
        [kpad, "devices", "--json"], capture_output=True, check=True
    )
    for device in json.loads(listed.stdout)["devices"]:
        if device["id"] == "0":
            facts = {fact["key"]: fact["value"] for fact in device["properties"]}
            return {
                "name": device["name"],
                "driver_version": facts.get("driver_version"),
                "driver_cuda_version": device["driver_cuda_version"],
            }
    raise SystemExit("There is no GPU to record from.")
