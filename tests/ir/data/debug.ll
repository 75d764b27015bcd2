; Debug information in both spellings, exceptions and inline assembly.
target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
target triple = "riscv32-unknown-unknown-elf"

$guarded = comdat any
@kind = external constant ptr

declare i32 @work(i32)
declare i32 @__gxx_personality_v0(...)
declare void @llvm.dbg.value(metadata, metadata, metadata)

define i32 @sum(i32 %n, i64 %wide) uwtable !dbg !10 {
entry:
  %slot = alloca i32, align 4
    #dbg_declare(ptr %slot, !13, !DIExpression(), !20)
    #dbg_value(i32 %n, !12, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !20)
    #dbg_value(i32 7, !14, !DIExpression(DW_OP_LLVM_fragment, 32, 16), !20)
    #dbg_value(i32 poison, !14, !DIExpression(), !20)
    #dbg_value(!DIArgList(i32 %n, i64 %wide), !14, !DIExpression(DW_OP_LLVM_arg, 0), !20)
    #dbg_assign(i1 poison, !13, !DIExpression(), !30, ptr %slot, !DIExpression(), !20)
  store volatile i32 %n, ptr %slot, !dbg !20
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.dbg.value(metadata i32 %next, metadata !14, metadata !DIExpression()), !dbg !20
  %square = mul i32 %i, %i, !dbg !21
  %result = call i32 @work(i32 %square), !dbg !23
  %next = call i32 asm sideeffect "add $0, $1, $2\0Anop", "=r,r,r"(i32 %i, i32 %result), !dbg !22, !srcloc !31
  %more = icmp slt i32 %next, %n, !dbg !DILocation(line: 9, column: 1, scope: !10)
  br i1 %more, label %loop, label %done, !dbg !22
done:
  ret i32 %next, !dbg !20
}

define linkonce_odr i32 @guarded(i32 %n) comdat personality ptr @__gxx_personality_v0 !dbg !17 {
  %value = invoke i32 @work(i32 %n) to label %done unwind label %pad, !dbg !24
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @kind, !dbg !24
  %selector = extractvalue { ptr, i32 } %caught, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @kind)
  %same = icmp eq i32 %selector, %wanted
  br i1 %same, label %done, label %onward
onward:
  resume { ptr, i32 } %caught
done:
  %answer = phi i32 [ %value, %0 ], [ -1, %pad ]
  ret i32 %answer, !dbg !24
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3, !4, !5}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "by hand, (with) commas", emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: "/work shop", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !DIFile(filename: "gr\C3\B6\C3\9Fe.h", directory: "/include", checksumkind: CSK_MD5, checksum: "f00102030405060708090a0b0c0d0e0f")
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = distinct !DISubprogram(name: "sum", file: !1, line: 3, scopeLine: 4, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DILexicalBlock(scope: !10, file: !1, line: 6)
!12 = !DILocalVariable(name: "n", arg: 1, scope: !10)
!13 = !DILocalVariable(name: "slot", scope: !11)
!14 = !DILocalVariable(name: "part", scope: !11)
!15 = distinct !DISubprogram(name: "square", file: !2, line: 1, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!16 = distinct !DISubprogram(name: "pass", file: !2, line: 5, spFlags: DISPFlagDefinition, unit: !0)
!17 = distinct !DISubprogram(name: "guarded", file: !1, line: 20, spFlags: DISPFlagDefinition, unit: !0)
!20 = !DILocation(line: 5, column: 3, scope: !10)
!21 = !DILocation(line: 2, column: 12, scope: !15, inlinedAt: !23)
!22 = distinct !DILocation(line: 7, column: 10, scope: !11)
!23 = distinct !DILocation(line: 6, column: 4, scope: !16, inlinedAt: !22)
!24 = !DILocation(line: 21, scope: !17)
!30 = distinct !DIAssignID()
!31 = !{i64 190, i64 196}
