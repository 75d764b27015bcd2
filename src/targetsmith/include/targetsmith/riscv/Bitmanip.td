// Zba, Zbb, Zbs and Zicond.
