// host SECONDS (FILE PROFILE ENTRY)...: compiles each file with fxc.dll.
//
// Writes FILE.log, which is empty unless the file is rejected. Stops at a file that takes longer
// than SECONDS, and leaves it without a log.
#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { STACK_BYTES = 256 << 20 };

static pD3DCompile compile;

static DWORD WINAPI judge(void *three_arguments) {
    char **arguments = three_arguments;
    FILE *file = fopen(arguments[0], "rb");
    if (!file) return 1;
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *source = malloc(size);
    size = fread(source, 1, size, file);
    fclose(file);

    ID3DBlob *code = NULL, *messages = NULL;
    HRESULT status = compile(source, size, "shader", NULL, NULL, arguments[2], arguments[1], 0, 0,
                             &code, &messages);
    char name[4096];
    snprintf(name, sizeof name, "%s.log", arguments[0]);
    FILE *log = fopen(name, "wb");
    if (!log) return 1;
    if (FAILED(status)) fputs(messages ? ID3D10Blob_GetBufferPointer(messages) : "no message", log);
    fclose(log);
    free(source);
    return 0;
}

static LONG WINAPI leave(EXCEPTION_POINTERS *exception) {
    return TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
}

int main(int count, char **arguments) {
    SetUnhandledExceptionFilter(leave);
    compile = (pD3DCompile)GetProcAddress(LoadLibraryA("fxc.dll"), "D3DCompile");
    if (!compile || count < 2) return 2;
    for (int at = 2; at + 2 < count; at += 3) {
        HANDLE thread = CreateThread(NULL, STACK_BYTES, judge, arguments + at,
                                     STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
        DWORD status = 1;
        WaitForSingleObject(thread, 1000 * atoi(arguments[1]));
        GetExitCodeThread(thread, &status);
        if (status != 0) return TerminateProcess(GetCurrentProcess(), 1);
        CloseHandle(thread);
    }
    return 0;
}
