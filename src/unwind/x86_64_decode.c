/* SPDX-License-Identifier: MIT */
/* Decodes as much of an x86-64 instruction as shows its length and what it does to the frame. */
#include "base/cursor.h"
#include "unwind/arch.h"

#define MAX_LENGTH 15

/* Registers as instructions number them. */
enum {
    RSP = 4,
    RBP = 5,
    RIP = 16,
    NO_BASE
};

/*
 * What follows each opcode. '.' nothing; 'm' ModRM; 'b', 'w' and 'z' an immediate of 1, 2, or 2 or 4 bytes; 'v' one
 * as wide as the operand; 'B' and 'Z' ModRM and then 'b' or 'z'; 't' ModRM, with an immediate for `test`; 'p' it is a
 * prefix; '?' it is invalid, privileged or too rare to follow.
 */
static const char one_byte_shapes[] = "mmmmbz??mmmmbz??mmmmbz??mmmmbz??mmmmbzp?mmmmbzp?mmmmbzp?mmmmbzp?"
                                      "pppppppppppppppp................???mppppzZbB????bbbbbbbbbbbbbbbb"
                                      "BZ?Bmmmmmmmmmm?m..........?.....????....bz......bbbbbbbbvvvvvvvv"
                                      "BBw.??BZ?.??.???mmmm???.mmmmmmmmbbbb????zz?b????p?pp..tt..??..mm";
static const char two_byte_shapes[] = "mm???.?????.?m??mmmmmmmmmmmmmmmm????????mmmmmmmm?.??????????????"
                                      "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.??mmmmmm"
                                      "zzzzzzzzzzzzzzzzmmmmmmmmmmmmmmmm??.mBm?????mBmmmmm?m??mmm?Bmmmmm"
                                      "mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm?";
_Static_assert(sizeof one_byte_shapes == 257 && sizeof two_byte_shapes == 257, "a shape for each opcode");

struct fields {
    uint8_t rex, map, opcode; /* map 0 is the one-byte opcodes, and 1 those after 0x0f */
    bool narrow;              /* the operand-size prefix */
    bool is_vector;           /* VEX or EVEX */
    bool direct;              /* ModRM names a register, in `base`, and not memory */
    bool indexed;
    uint8_t reg, base;
    int64_t displacement, immediate;
};

static int64_t read_signed(struct rs_cursor *bytes, unsigned size)
{
    switch (size) {
    case 1:
        return (int8_t)rs_cursor_u8(bytes);
    case 2:
        return (int16_t)rs_cursor_u16(bytes);
    case 4:
        return (int32_t)rs_cursor_u32(bytes);
    default:
        return size ? (int64_t)rs_cursor_u64(bytes) : 0;
    }
}

static void read_modrm(struct rs_cursor *bytes, struct fields *fields)
{
    uint8_t modrm = rs_cursor_u8(bytes), mode = modrm >> 6, base = modrm & 7;
    bool has_sib = mode != 3 && base == RSP;
    fields->reg = (modrm >> 3 & 7) | (fields->rex & 4) << 1;
    fields->direct = mode == 3;
    if (has_sib) {
        uint8_t sib = rs_cursor_u8(bytes);
        fields->indexed = (sib >> 3 & 7) != RSP || (fields->rex & 2);
        base = sib & 7;
    }
    bool absolute = mode == 0 && base == RBP;
    fields->base = absolute ? (has_sib ? NO_BASE : RIP) : base | (fields->rex & 1) << 3;
    fields->displacement = read_signed(bytes, absolute || mode == 2 ? 4 : mode == 1);
}

static char shape_in_map(const struct fields *fields)
{
    if (fields->map == 1)
        return fields->is_vector && fields->opcode >= 0x78 && fields->opcode <= 0x7b ? 'm'
                                                                                     : two_byte_shapes[fields->opcode];
    return fields->map == 2 ? 'm' : fields->map == 3 ? 'B' : '?';
}

/* Reads up to the end of the opcode, and gives the shape of the rest. */
static char read_opcode(struct rs_cursor *bytes, struct fields *fields)
{
    uint8_t byte;
    while (one_byte_shapes[byte = rs_cursor_u8(bytes)] == 'p') {
        fields->rex = (byte & 0xf0) == 0x40 ? byte : 0;
        fields->narrow |= byte == 0x66;
    }
    fields->opcode = byte;
    fields->is_vector = byte == 0xc4 || byte == 0xc5 || byte == 0x62;
    if (fields->is_vector) {
        uint8_t first = rs_cursor_u8(bytes);
        fields->map = byte == 0xc5 ? 1 : first & (byte == 0xc4 ? 0x1f : 7);
        rs_cursor_bytes(bytes, byte == 0xc5 ? 0 : byte == 0xc4 ? 1 : 2);
    } else if (byte == 0x0f) {
        fields->map = 1;
        if (rs_cursor_left(bytes) && (*bytes->at == 0x38 || *bytes->at == 0x3a))
            fields->map = rs_cursor_u8(bytes) == 0x38 ? 2 : 3;
    } else {
        return one_byte_shapes[byte];
    }
    fields->opcode = rs_cursor_u8(bytes);
    return shape_in_map(fields);
}

static bool read_fields(struct rs_cursor *bytes, struct fields *fields)
{
    char shape = read_opcode(bytes, fields);
    if (strchr("mBZt", shape))
        read_modrm(bytes, fields);
    if (shape == 't')
        shape = (fields->reg & 7) > 1 ? 'm' : fields->opcode & 1 ? 'Z' : 'B';
    bool is_wide = fields->rex & 8;
    unsigned full = fields->narrow && !is_wide ? 2 : 4, size = 0;
    if (shape == 'b' || shape == 'B')
        size = 1;
    else if (shape == 'w')
        size = 2;
    else if (shape == 'z' || shape == 'Z' || shape == 'v')
        size = shape == 'v' && is_wide ? 8 : full;
    fields->immediate = read_signed(bytes, size);
    return shape != '?' && !bytes->failed;
}

static void note_moved(struct rs_instruction *instruction, unsigned number)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    instruction->moved = number < RS_COUNT_OF(dwarf_numbers) ? dwarf_numbers[number] + 1 : 0;
}

static void push(struct rs_instruction *instruction, unsigned number)
{
    note_moved(instruction, number);
    instruction->pushes = true;
    instruction->sp_change = instruction->fp_slot = -8;
    instruction->fp = number == RBP ? RS_TRANSFER_SAVE : RS_TRANSFER_NONE;
}

static void push_operand(struct rs_instruction *instruction, const struct fields *fields)
{
    push(instruction, fields->direct ? fields->base : NO_BASE);
    instruction->pushes_slot = !fields->direct && fields->base == RSP && !fields->indexed;
    instruction->pushed_slot = fields->displacement;
}

static void pop(struct rs_instruction *instruction, unsigned number)
{
    note_moved(instruction, number);
    instruction->pops = true;
    instruction->sp_change = 8;
    instruction->sp_lost = number == RSP;
    instruction->fp = number == RBP ? RS_TRANSFER_LOAD : RS_TRANSFER_NONE;
}

/* `above` is how far over the stack pointer the return address is. */
static void leave_function(struct rs_instruction *instruction, int64_t above)
{
    instruction->flow = RS_FLOW_LEAVE;
    instruction->return_address = RS_TRANSFER_LOAD;
    instruction->return_address_slot = above;
    instruction->sp_change = above + 8;
}

/* `to` becomes `from` + `change`. */
static void move(struct rs_instruction *instruction, unsigned to, unsigned from, int64_t change)
{
    if (to == RSP) {
        instruction->sp_from_fp = from == RBP;
        instruction->sp_lost = from != RBP && from != RSP;
        instruction->sp_change = change;
    } else if (to == RBP && from == RSP) {
        instruction->fp_from_sp = true;
        instruction->fp_change = change;
    }
}

static void decode_mov(const struct fields *fields, bool loads, struct rs_instruction *instruction)
{
    if (fields->direct) {
        move(instruction, loads ? fields->reg : fields->base, loads ? fields->base : fields->reg, 0);
    } else if (fields->reg == RBP && fields->base == RSP && !fields->indexed) {
        instruction->fp = loads ? RS_TRANSFER_LOAD : RS_TRANSFER_SAVE;
        instruction->fp_slot = fields->displacement;
    } else {
        instruction->sp_lost = loads && fields->reg == RSP;
    }
}

static void decode_arithmetic(const struct fields *fields, struct rs_instruction *instruction)
{
    enum {
        ADD = 0,
        SUB = 5,
        CMP = 7
    };
    bool has_immediate = fields->opcode >= 0x80, writes_reg = !has_immediate && (fields->opcode & 2);
    unsigned operation = has_immediate ? fields->reg & 7 : fields->opcode >> 3;
    if (operation == CMP || !(writes_reg ? fields->reg == RSP : fields->direct && fields->base == RSP))
        return;
    if (has_immediate && (operation == ADD || operation == SUB))
        instruction->sp_change = operation == ADD ? fields->immediate : -fields->immediate;
    else
        instruction->sp_lost = true;
}

static void decode_indirect(struct rs_code *code, uint64_t offset, const struct fields *fields,
                            struct rs_instruction *instruction)
{
    static const uint8_t push_global[] = {0xff, 0x35};
    unsigned operation = fields->reg & 7;
    if (operation == 2)
        instruction->flow = RS_FLOW_CALL;
    else if (operation == 6)
        push_operand(instruction, fields);
    else if (operation == 4 && fields->base == RIP)
        /* The head of a lazy PLT has pushed two words for the dynamic linker. */
        leave_function(instruction, rs_code_matches(code, offset - 6, push_global, sizeof push_global) ? 16 : 0);
    else if (operation > 1)
        instruction->flow = RS_FLOW_UNKNOWN;
}

static void decode_one_byte(struct rs_code *code, uint64_t offset, const struct fields *fields,
                            struct rs_instruction *instruction)
{
    unsigned opcode = fields->opcode, named = (opcode & 7) | (fields->rex & 1) << 3;
    if (opcode < 0x40 ? (opcode & 5) == 1 : opcode == 0x81 || opcode == 0x83)
        decode_arithmetic(fields, instruction);
    else if ((opcode & 0xf8) == 0x50 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c)
        push(instruction, opcode < 0x58 ? named : NO_BASE);
    else if ((opcode & 0xf8) == 0x58 || opcode == 0x8f || opcode == 0x9d)
        pop(instruction, opcode < 0x60 ? named : NO_BASE);
    else if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0)
        instruction->flow = RS_FLOW_BRANCH;
    else if (opcode == 0x89 || opcode == 0x8b)
        decode_mov(fields, opcode == 0x8b, instruction);
    else if (opcode == 0x8d)
        move(instruction, fields->reg, fields->indexed ? NO_BASE : fields->base, fields->displacement);
    else if (opcode == 0x87) /* xchg */
        instruction->sp_lost = fields->reg == RSP || (fields->direct && fields->base == RSP);
    else if ((opcode & 0xf8) == 0x90)
        instruction->sp_lost = named == RSP;
    else if (opcode == 0xc2 || opcode == 0xc3)
        instruction->returns = true, leave_function(instruction, 0);
    else if (opcode == 0xcc || opcode == 0xf4) /* int3, hlt */
        instruction->flow = RS_FLOW_TRAP;
    else if (opcode == 0xc9) /* leave */
        instruction->sp_from_fp = true, pop(instruction, RBP);
    else if (opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb)
        instruction->flow = opcode == 0xe8 ? RS_FLOW_CALL : RS_FLOW_JUMP;
    else if (opcode == 0xff)
        decode_indirect(code, offset, fields, instruction);
}

void rs_x86_64_decode(struct rs_code *code, uint64_t offset, struct rs_instruction *instruction)
{
    uint8_t bytes[MAX_LENGTH];
    struct rs_cursor cursor = rs_cursor_over(bytes, sizeof bytes, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    struct fields fields = {0};
    *instruction = (struct rs_instruction){.flow = RS_FLOW_UNKNOWN};
    /* Zeroes decode as an addition, but are padding. */
    if (!rs_code_copy(code, offset, bytes, sizeof bytes) || !(bytes[0] | bytes[1]) || !read_fields(&cursor, &fields))
        return;
    instruction->flow = RS_FLOW_NEXT;
    instruction->length = (unsigned)rs_cursor_offset(&cursor);
    instruction->target = offset + instruction->length + (uint64_t)fields.immediate;
    if (fields.map == 0)
        decode_one_byte(code, offset, &fields, instruction);
    else if (fields.map == 1 && fields.opcode == 0x0b) /* ud2 */
        instruction->flow = RS_FLOW_TRAP;
    else if (fields.map == 1 && !fields.is_vector && (fields.opcode & 0xf0) == 0x80)
        instruction->flow = RS_FLOW_BRANCH;
    else if (fields.map == 1 && !fields.is_vector && (fields.opcode & 0xf0) == 0x40) /* cmov */
        instruction->sp_lost = fields.reg == RSP;
}
