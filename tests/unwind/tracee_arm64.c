/* SPDX-License-Identifier: MIT */
/* Speaks GDB's remote protocol to qemu-aarch64. The program is static, and not position-independent. */
#include <elf.h>
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unwind/tracee.h"

#define SOCKET_PATH "qemu.sock"
#define GDB_SIGTRAP 5

/* The reply is valid until the next request. It is "W" when qemu has gone. */
static const char *request(struct tracee *tracee, const char *command)
{
    static char reply[8192];
    uint8_t sum = 0;
    for (const char *at = command; *at; at++)
        sum += (uint8_t)*at;
    int length = snprintf(reply, sizeof reply, "+$%s#%02x", command, sum);
    if (send(tracee->connection, reply, (size_t)length, MSG_NOSIGNAL) != length)
        return "W";
    char *end = NULL;
    for (size_t size = 0; !end || strlen(end) < 3; end = strchr(reply, '#')) {
        ssize_t count = read(tracee->connection, reply + size, sizeof reply - 1 - size);
        if (count <= 0)
            return "W";
        reply[size += (size_t)count] = 0;
    }
    *end = 0;
    send(tracee->connection, "+", 1, MSG_NOSIGNAL);
    return strchr(reply, '$') + 1;
}

static size_t from_hex(const char *text, void *bytes, size_t size)
{
    size_t count = RS_MIN(size, strlen(text) / 2);
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    return count;
}

static void read_registers(struct tracee *tracee)
{
    from_hex(request(tracee, "g"), tracee->sampled, sizeof tracee->sampled);
    memcpy(tracee->dwarf, tracee->sampled, sizeof tracee->dwarf);
    tracee->fp = tracee->sampled[29];
    tracee->sp = tracee->sampled[31];
    tracee->pc = tracee->sampled[32];
}

static bool step(struct tracee *tracee)
{
    char command[16] = "s";
    uint8_t signal_number = 0;
    tracee->entered_handler = tracee->pending_signal;
    if (tracee->pending_signal)
        snprintf(command, sizeof command, "vCont;S%02x", tracee->pending_signal);
    const char *reply = request(tracee, command);
    if (*reply != 'T' && *reply != 'S') {
        waitpid(tracee->pid, NULL, 0);
        return false;
    }
    from_hex(reply + 1, &signal_number, 1);
    tracee->pending_signal = signal_number == GDB_SIGTRAP ? 0 : signal_number;
    read_registers(tracee);
    return true;
}

static size_t read_memory(struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    const size_t piece = 2048;
    size_t done = 0;
    while (done < size) {
        char command[48];
        size_t wanted = RS_MIN(size - done, piece - (address + done) % piece);
        snprintf(command, sizeof command, "m%" PRIx64 ",%zx", address + done, wanted);
        const char *reply = request(tracee, command);
        if (strlen(reply) != 2 * wanted)
            break;
        done += from_hex(reply, (uint8_t *)bytes + done, wanted);
    }
    return done;
}

static size_t list_code(struct tracee *tracee, struct tracee_mapping *mappings, size_t room)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    size_t count = 0;
    FILE *file = fopen(tracee->program, "re");
    if (!file || fread(&header, sizeof header, 1, file) != 1 || fseek(file, (long)header.e_phoff, SEEK_SET))
        err(1, "%s", tracee->program);
    for (unsigned i = 0; i < header.e_phnum && count < room && fread(&segment, sizeof segment, 1, file) == 1; i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        mappings[count] = (struct tracee_mapping){segment.p_vaddr, segment.p_vaddr + segment.p_memsz, segment.p_offset};
        snprintf(mappings[count++].path, sizeof mappings->path, "%s", tracee->program);
    }
    fclose(file);
    return count;
}

void tracee_start_arm64(struct tracee *tracee, char **argv)
{
    unlink(SOCKET_PATH);
    *tracee =
        (struct tracee){RS_UNWIND_ARM64, fork(), .program = argv[0], .step = step, read_memory, .list_code = list_code};
    if (!tracee->pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* With no environment the C library has less to do at its start. */
        execvpe("qemu-aarch64",
                (char *[]){"qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-g", SOCKET_PATH, argv[0], NULL},
                (char *[]){NULL});
        _exit(1);
    }
    struct sockaddr_un address = {AF_UNIX, SOCKET_PATH};
    tracee->connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (connect(tracee->connection, (struct sockaddr *)&address, sizeof address)) {
        if (waitpid(tracee->pid, NULL, WNOHANG))
            errx(1, "qemu-aarch64 did not start");
        usleep(10000);
    }
    read_registers(tracee);
}
