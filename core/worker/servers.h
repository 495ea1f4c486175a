#pragma once

/// The roles of `kpad worker`. Each serves its standard input until that closes.
namespace kernelpad {

void serveCompiles();
void serveDevice();
void serveReadings();

}  // namespace kernelpad
