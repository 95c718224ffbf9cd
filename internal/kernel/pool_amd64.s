#include "textflag.h"

// Each of these applies OP to the quarters of a row: their offset, a sum and a total.
#define QUARTERS(OP) OP(0, Y0, Y4); OP(32, Y1, Y5); OP(64, Y2, Y6); OP(96, Y3, Y7)

#define CLEARSUM(at, sum, total) VPXOR sum, sum, sum
#define CLEARTOTAL(at, sum, total) VPXOR total, total, total
#define ADDROW(at, sum, total) VPADDW at(AX), sum, sum
#define ADDPOSITIVE(at, sum, total) VPMAXSW Y8, sum, sum; VPADDSW sum, total, total
#define STORETOTAL(at, sum, total) VMOVDQU total, at(DI)

// ITEMS reads the arguments that three kernels share.
//
//	DI dst    DX table    R9 its last row    SI rows    BX rows left    R8 rows of an item
#define ITEMS \
	MOVQ  dst+0(FP), DI              \
	MOVQ  table_base+8(FP), DX       \
	MOVQ  table_len+16(FP), R9       \
	MOVQ  items_Rows_base+32(FP), SI \
	MOVQ  items_Rows_len+40(FP), BX  \
	MOVQ  items_Facts+56(FP), R8     \
	DECQ  R9                         \
	VPXOR Y8, Y8, Y8

// EACHROW runs BODY for each row of the item before SI, with AX at that row of a table.
#define EACHROW(label, table, shift, BODY) \
	MOVQ    R8, CX         \
	NEGQ    CX             \
label:                     \
	MOVWLZX (SI)(CX*2), AX \
	CMPL    AX, R9         \
	CMOVLHI R9, AX         \
	SHLL    $shift, AX     \
	ADDQ    table, AX      \
	BODY                   \
	INCQ    CX             \
	JNZ     label

// NEXTITEM moves SI past an item and adds up its rows, or else goes to done.
#define NEXTITEM \
	SUBQ R8, BX         \
	JLT  done           \
	LEAQ (SI)(R8*2), SI \
	QUARTERS(CLEARSUM)  \
	EACHROW(row, DX, 7, QUARTERS(ADDROW))

TEXT ·poolAVX2(SB), NOSPLIT, $0-64
	ITEMS
	QUARTERS(CLEARTOTAL)

item:
	NEXTITEM
	QUARTERS(ADDPOSITIVE)
	JMP item

done:
	QUARTERS(STORETOTAL)
	VZEROUPPER
	RET

// A row of floats has two registers for each quarter of the sum.
#define HALVES(OP) OP(0, Y0, Y4, Y5); OP(64, Y1, Y6, Y7); OP(128, Y2, Y10, Y11); OP(192, Y3, Y12, Y13)

// GATE widens sixteen signs to masks, for as many floats.
#define GATE(at, sum, low, high) \
	VPCMPGTW     Y8, sum, Y9        \
	VEXTRACTI128 $1, Y9, X14        \
	VPMOVSXWD    X9, low            \
	VPMOVSXWD    X14, high          \
	VPAND        at(R10), low, low  \
	VPAND        (at+32)(R10), high, high

#define ADDGATED(at, sum, low, high) \
	VADDPS  at(AX), low, Y9        \
	VADDPS  (at+32)(AX), high, Y14 \
	VMOVUPS Y9, at(AX)             \
	VMOVUPS Y14, (at+32)(AX)

TEXT ·unpoolAVX2(SB), NOSPLIT, $0-72
	ITEMS
	MOVQ gradient+64(FP), R10

item:
	NEXTITEM
	HALVES(GATE)
	EACHROW(gated, DI, 8, HALVES(ADDGATED))
	JMP item

done:
	VZEROUPPER
	RET

#define WEIGH(at, sum, total) VPMAXSW Y8, sum, sum; VPMADDWD at(R10), sum, sum

TEXT ·weighAVX2(SB), NOSPLIT, $0-72
	ITEMS
	MOVQ weights+64(FP), R10

item:
	NEXTITEM
	QUARTERS(WEIGH)
	VPADDD       Y1, Y0, Y0
	VPADDD       Y3, Y2, Y2
	VPADDD       Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	ADDL         AX, (DI)
	ADDQ         $4, DI
	JMP          item

done:
	VZEROUPPER
	RET

#define BROADCAST(bits, to) MOVL bits, AX; VMOVD AX, X0; VPBROADCASTD X0, to
#define ROUND(at, to) VMULPS at(SI), Y4, to; VADDPS Y5, to, to; VCVTTPS2DQ to, to; VPSUBD Y6, to, to

TEXT ·roundAVX2(SB), NOSPLIT, $0-38
	MOVQ         dst+0(FP), DI
	MOVQ         src_base+8(FP), SI
	MOVQ         src_len+16(FP), CX
	BROADCAST(unit+32(FP), Y4)
	BROADCAST($0x47800040, Y5) // 65536.5
	BROADCAST($65536, Y6)
	MOVWLZX      limit+36(FP), AX
	VMOVD        AX, X0
	VPBROADCASTW X0, Y7
	VPXOR        Y8, Y8, Y8
	VPSUBW       Y7, Y8, Y8

sixteen:
	ROUND(0, Y0)
	ROUND(32, Y1)
	VPACKSSDW Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VPMINSW   Y7, Y0, Y0
	VPMAXSW   Y8, Y0, Y0
	VMOVDQU   Y0, (DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	SUBQ      $16, CX
	JGT       sixteen
	VZEROUPPER
	RET

#define PADFOUR(at) VPMOVZXWD (SI)(at*2), X0; VPSUBD X1, X0, X0; VMOVDQU X0, (DI)(at*4)

// An item's last four rows may overlap the four before, so that nothing past it is touched.
TEXT ·padAVX2(SB), NOSPLIT, $0-48
	MOVQ     dst+0(FP), DI
	MOVQ     width+8(FP), DX
	MOVQ     items_Rows_base+16(FP), SI
	MOVQ     items_Rows_len+24(FP), BX
	MOVQ     items_Facts+40(FP), R8
	LEAQ     -4(R8), R9
	VPCMPEQD X1, X1, X1 // -1

item:
	SUBQ R8, BX
	JLT  done
	XORQ CX, CX

four:
	PADFOUR(CX)
	ADDQ $4, CX
	CMPQ CX, R9
	JLT  four
	PADFOUR(R9)
	LEAQ (SI)(R8*2), SI
	LEAQ (DI)(DX*4), DI
	JMP  item

done:
	RET

#define ADDPRODUCT(at, sum, total) VPMADDWD at(AX), Y8, sum; VPADDD sum, total, total

TEXT ·denseAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ x_base+8(FP), SI
	MOVQ matrix_base+32(FP), AX
	MOVQ matrix_len+40(FP), CX
	QUARTERS(CLEARTOTAL)

pair:
	VPBROADCASTD (SI), Y8
	QUARTERS(ADDPRODUCT)
	ADDQ         $4, SI
	ADDQ         $128, AX
	DECQ         CX
	JNZ          pair
	QUARTERS(STORETOTAL)
	VZEROUPPER
	RET
