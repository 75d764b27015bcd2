// The tiny16 CPU, as tiny16.td describes it. An instruction takes a cycle for each of its words, and
// one to execute. Memory is 16 bits wide and answers within the cycle.
module tiny16 (
    input clock,
    input reset,
    output [15:0] address,
    input [15:0] read_data,
    output [15:0] write_data,
    output [1:0] write_lanes,
    output is_stuck  // at `trap`, `host` or bits that are no instruction
);
  localparam FETCH = 0, CONSTANT = 1, EXECUTE = 2, SP = 7;

  reg [1:0] state;
  reg [15:0] pc, word, constant;
  reg [15:0] registers[0:7];
  reg [2:0] flags;  // less, zero, carry

  //--- Decode ------------------------------------------------------------------------------------

  wire [4:0] major = word[15:11], operation = word[10:6];
  wire is_long = major == 1;
  wire [15:0] a = registers[word[2:0]], b = registers[word[5:3]], sp = registers[SP];
  wire [15:0] imm8 = {{8{word[10]}}, word[10:3]};
  wire [15:0] operand = is_long ? constant : major == 0 ? b : imm8;
  wire [15:0] next_pc = pc + (is_long ? 16'd4 : 16'd2);

  // The short forms of mov, add and cmp are the operations 1, 5 and 7 with a small constant.
  wire is_arithmetic = major == 0 ? operation >= 1 && operation <= 17
                     : is_long ? operation >= 1 && operation <= 9 : major <= 4;
  wire [4:0] arithmetic = major == 2 ? 1 : major == 3 ? 5 : major == 4 ? 7 : operation;

  wire subtracts = arithmetic == 6 || arithmetic == 7 || arithmetic == 9;
  wire carry_in = arithmetic >= 8 && flags[0];
  wire [16:0] sum = subtracts ? {1'b0, a} - operand - carry_in : {1'b0, a} + operand + carry_in;
  wire is_less = sum[16] ^ a[15] ^ operand[15];
  wire holds = word[13:11] == 6 || (word[13] ? flags[0] : word[12] ? flags[2] : flags[1]) ^ word[11];

  //--- Memory ------------------------------------------------------------------------------------

  wire is_call = major <= 1 && operation == 19, is_return = major == 0 && operation == 20;
  wire is_far = is_long && operation >= 10 && operation <= 17;
  wire loads = is_far ? operation <= 13 : major == 5 || major == 6 || major == 9 || is_return;
  wire stores = is_far ? operation >= 14 : major == 7 || major == 8 || major == 10 || is_call;
  wire is_byte = is_far ? !operation[1] : major == 6 || major == 8;
  wire [15:0] place = is_call ? sp - 16'd2
                    : is_return ? sp
                    : is_far ? (operation[0] ? constant : b + constant)
                    : major >= 9 ? sp + {word[10:3], 1'b0}
                    : is_byte ? b + word[10:6] : b + {word[10:6], 1'b0};
  wire [15:0] loaded = !is_byte ? read_data : place[0] ? read_data[15:8] : read_data[7:0];
  wire executes = state == EXECUTE && !is_stuck && !reset;

  assign address = state == FETCH ? pc : state == CONSTANT ? pc + 16'd2 : place;
  assign write_data = is_call ? next_pc : is_byte ? {2{a[7:0]}} : a;
  assign write_lanes = !(executes && stores) ? 2'b00 : !is_byte ? 2'b11 : 2'b01 << place[0];

  //--- Execute -----------------------------------------------------------------------------------

  reg is_known, sets_register, sets_flags;
  reg [2:0] destination, new_flags;
  reg [15:0] result, new_pc;

  assign is_stuck = state == EXECUTE && !is_known;

  always @* begin
    {is_known, sets_register, sets_flags} = 3'b100;
    {destination, result, new_flags, new_pc} = {word[2:0], loaded, flags, next_pc};
    if (is_arithmetic) begin
      sets_register = arithmetic != 7;
      case (arithmetic)
        1: result = operand;
        2: result = a & operand;
        3: result = a | operand;
        4: result = a ^ operand;
        10: result = ~a;
        11: result = -a;
        12: result = {a[7:0], a[15:8]};
        13: result = {{8{a[7]}}, a[7:0]};
        14: result = a[7:0];
        15: {sets_flags, result, new_flags[0]} = {2'b10, a};
        16: {sets_flags, result, new_flags[0]} = {1'b1, a[15], a};
        17: {sets_flags, result, new_flags[0]} = {1'b1, flags[0], a};
        default: {sets_flags, result, new_flags} = {1'b1, sum[15:0], is_less, !sum[15:0], sum[16]};
      endcase
    end else if (is_call || is_return) begin
      {sets_register, destination, result} = {1'b1, 3'd7, is_call ? place : sp + 16'd2};
      new_pc = is_return ? read_data : is_long ? constant : a;
    end else if (loads || stores) sets_register = loads;
    else if (is_long && operation == 0) {sets_register, result} = {1'b1, b + constant};
    else if (major <= 1 && operation == 18) new_pc = is_long ? constant : a;
    else if (major >= 24 && major <= 30) new_pc = holds ? pc + {{4{word[10]}}, word[10:0], 1'b0} : next_pc;
    else is_known = major == 0 && operation == 22;
  end

  integer n;
  always @(posedge clock)
    if (reset) begin
      {state, pc, flags} <= 0;
      for (n = 0; n < 8; n = n + 1) registers[n] <= 0;
    end else if (state == FETCH) begin
      word  <= read_data;
      state <= read_data[15:11] == 1 ? CONSTANT : EXECUTE;
    end else if (state == CONSTANT) begin
      constant <= read_data;
      state <= EXECUTE;
    end else if (is_known) begin
      if (sets_register) registers[destination] <= result;
      {pc, flags} <= {new_pc, new_flags};
      state <= FETCH;
    end
endmodule
