"""Pinned 512 MiB copies through CUDA's driver API, for hosts without nvbandwidth."""

import ctypes
import statistics
import time

SIZE = 512 << 20


def pinned_bandwidths(ordinal: int) -> dict[str, float]:
    """Bytes a second in each direction. Raises OSError without a working CUDA driver."""
    cuda = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if code := getattr(cuda, name)(*arguments):
            raise OSError(f"{name} returned {code}")

    def bandwidth(name: str, to: ctypes.c_void_p, source: ctypes.c_void_p) -> float:
        times = []
        for _ in range(11):
            start = time.perf_counter()
            call(name, to, source, size)
            call("cuCtxSynchronize")
            times.append(time.perf_counter() - start)
        return SIZE / statistics.median(times)

    size = ctypes.c_size_t(SIZE)
    device = ctypes.c_int()
    context, host, memory = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDeviceGet", ctypes.byref(device), ordinal)
    call("cuCtxCreate_v2", ctypes.byref(context), 0, device)
    try:
        call("cuMemAllocHost_v2", ctypes.byref(host), size)
        call("cuMemAlloc_v2", ctypes.byref(memory), size)
        ctypes.memset(host, 0x5A, SIZE)
        return {
            "h2d": bandwidth("cuMemcpyHtoD_v2", memory, host),
            "d2h": bandwidth("cuMemcpyDtoH_v2", host, memory),
        }
    finally:
        # A context left open would make clbench skip the device as busy.
        call("cuCtxDestroy_v2", context)


if __name__ == "__main__":
    for direction, rate in pinned_bandwidths(0).items():
        print(direction, rate)
