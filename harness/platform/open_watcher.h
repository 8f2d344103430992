// What the preloaded libraries share: seeing the files that a process reads, and listing them.
#pragma once

// Each library defines this. It is called once the C library has opened a file for reading.
void on_read(const char* path);

// Appends the path and a zero byte to the file that the variable names.
void append_path(const char* variable, const char* path);

// The same, with its links resolved.
void append_real_path(const char* variable, const char* path);
