#pragma once

/// The roles of `kpad worker`. Each serves its standard input until that closes.
namespace kernelpad {

void serveCompiles();
void serveDevice();
void serveReadings();
void serveMarks();
/// Runs workers of the other roles, for a client on another machine.
void serveMachine();

}  // namespace kernelpad
