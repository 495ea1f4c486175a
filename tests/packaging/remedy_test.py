"""Runs the commands that `kpad doctor` prints, with the real pip and wheels made here."""

import json
import os
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

KPAD = Path(os.environ["KPAD"])
NVRTC = "nvidia/cu13/lib/libnvrtc.so.13"


class RemedyTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {
            "HOME": str(self.folder),
            "PATH": os.environ["PATH"],
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.folder),
            "KERNELPAD_DRIVER_PATH": "",
        }

    def publish(self, part, version, file=None):
        name = f"nvidia_cuda_{part}-{version}"
        metadata = (
            f"Metadata-Version: 2.1\nName: nvidia_cuda_{part}\nVersion: {version}\n"
        )
        with zipfile.ZipFile(self.folder / f"{name}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.dist-info/METADATA", metadata)
            wheel.writestr(
                f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"
            )
            wheel.writestr(f"{name}.dist-info/RECORD", "")
            wheel.writestr(file or f"nvidia/{part}.h", "Not the real one.")

    def publish_cuda_13(self, version, cccl):
        self.publish("nvrtc", version, NVRTC)
        self.publish("runtime", version)
        self.publish("crt", version)
        self.publish("cccl", cccl)

    def use_driver(self, version):
        self.environment["KERNELPAD_DRIVER_PATH"] = str(
            KPAD.parent.parent / "fakes/driver"
        )
        self.environment["FAKE_VERSION"] = version

    def findings(self, **variables):
        doctor = subprocess.run(
            [KPAD, "doctor", "--json"],
            env=self.environment | variables,
            capture_output=True,
        )
        return json.loads(doctor.stdout)["findings"]

    def remedy(self, subject, **variables):
        findings = self.findings(KERNELPAD_CUDA_PATH="", **variables)
        return next(each["remedy"] for each in findings if each["subject"] == subject)

    def follow(self, subject):
        command = self.remedy(subject).partition("run: ")[2]
        pip = subprocess.run(
            command, shell=True, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(pip.returncode, 0, command + "\n" + pip.stderr)

    def assert_tried(self, path):
        """The library is no real one, so the doctor lists it as a file that it could not use."""
        self.assertIn(str(path), [finding["path"] for finding in self.findings()])

    def test_later_remedies_keep_nvrtc(self):
        self.use_driver("13000")
        self.publish_cuda_13("13.0.88", cccl="13.0.85")
        self.publish("cupti", "13.0.85")
        self.publish("nvdisasm", "13.2.86")
        for subject in ("NVRTC", "nvdisasm", "CUPTI"):
            self.follow(subject)
        self.assert_tried(
            self.folder / ".local/share/kernelpad/cuda/nvrtc-13.0" / NVRTC
        )

    def test_any_data_folder_is_used(self):
        data = self.folder / "a user's $data"
        self.environment["XDG_DATA_HOME"] = str(data)
        self.publish_cuda_13("13.0.88", cccl="13.0.85")
        self.follow("NVRTC")
        self.assert_tried(data / "kernelpad/cuda/nvrtc-13.0" / NVRTC)

    def test_a_driver_whose_release_has_no_cccl_of_its_number(self):
        self.use_driver("13040")
        self.publish_cuda_13("13.4.92", cccl="13.3.4.3.1")
        self.follow("NVRTC")
        self.assert_tried(
            self.folder / ".local/share/kernelpad/cuda/nvrtc-13.4" / NVRTC
        )

    def test_a_driver_whose_release_has_no_wheels(self):
        self.use_driver("12070")
        library = "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
        for version in ("12.6.85", "12.8.93"):
            self.publish("nvrtc_cu12", version, library)
            for part in ("runtime_cu12", "nvcc_cu12", "cccl_cu12"):
                self.publish(part, version)
        self.follow("NVRTC")
        self.assert_tried(
            self.folder / ".local/share/kernelpad/cuda/nvrtc-cu12-12.6" / library
        )

    def test_pip_is_asked_for_only_where_it_is_missing(self):
        self.assertIn(
            "install python3-pip", self.remedy("NVRTC", PATH=str(self.folder))
        )
        (self.folder / "pip3").touch(0o755)
        self.assertNotIn("python3-pip", self.remedy("NVRTC", PATH=str(self.folder)))


if __name__ == "__main__":
    unittest.main()
